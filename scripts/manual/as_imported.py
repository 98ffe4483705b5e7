"""Has mkdocstrings, which reads the source, show the package as it is once imported."""

import inspect
import pkgutil
import re
from typing import Any

import griffe

import infosift


class AsImported(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        """Shows the value of each default, where the source only names the core's."""
        try:
            real = inspect.signature(pkgutil.resolve_name(func.path)).parameters
        except (AttributeError, ImportError, ValueError):
            # It exists only for type checkers, or inside another function.
            return
        for parameter in func.parameters:
            known = real.get(parameter.name)
            if known and known.default is not known.empty:
                parameter.default = repr(known.default)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """Leads each public name to its function, where a private module has the same name."""
        for name in infosift.__all__:
            if inspect.isfunction(function := getattr(infosift, name)):
                pkg.set_member(name, griffe.Alias(name, f"{function.__module__}.{name}"))

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        """Lists the fields and properties in the docstring, rather than each under a heading."""
        if cls.path.startswith("infosift.sklearn."):
            # An estimator's fields are the parameters of its constructor, which has no source.
            if "__init__" in cls.members:
                self.on_function_instance(func=cls["__init__"])
            return
        if not cls.docstring or "dataclass" not in cls.labels:
            return
        sections = cls.docstring.parsed
        lists = [s for s in sections if isinstance(s, griffe.DocstringSectionAttributes)]
        if not lists:
            lists.append(griffe.DocstringSectionAttributes([]))
            sections.insert(1, lists[0])
        described = {field.name for field in lists[0].value}
        lists[0].value += [
            griffe.DocstringAttribute(
                name,
                annotation=member.annotation,
                description=member.docstring.value if member.docstring else "",
            )
            for name, member in (cls.members | cls.inherited_members).items()
            if member.is_attribute and not name.startswith("_") and name not in described
        ]
        for base in cls.bases:
            if item := re.fullmatch(r"Ranking\[(\w+)\]", str(base)):
                sections.insert(1, griffe.DocstringSectionText(f"It is a sequence of `{item[1]}`."))
