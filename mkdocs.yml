site_name: infosift
site_description: Select features, find wrong cells and learn causal graphs in tables of mixed data
strict: true
hooks: [scripts/manual/hooks.py]
watch: [python, README.md, CHANGELOG.md]
extra_css: [css/manual.css]
extra: { generator: false }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # The theme's own fonts would come from another host.
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: teal, accent: teal }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal, accent: teal }

markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors that GitHub makes, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search:
      separator: '[\s\-,:=()\[\]"`/]+|\.(?!\d)'
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            extensions: [scripts/manual/as_imported.py]
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }
            docstring_section_style: list
            inherited_members: true
            show_if_no_docstring: true
            separate_signature: true
            line_length: 80
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Start:
      - Home: index.md
      - overview.md
      - tutorial.md
      - associations.md
      - data.md
      - dependent-rows.md
      - conclusions.md
  - Select features:
      - selection.md
      - model.md
      - integrations.md
  - Clean a table:
      - errors.md
      - repairs.md
      - batches.md
      - profiling.md
  - Learn a graph:
      - graphs.md
      - graph-series.md
      - graph-use.md
      - independence.md
      - test-methods.md
      - estimates.md
      - causal.md
  - Search for sets:
      - search.md
      - scores.md
      - results.md
      - search-by-hand.md
  - Reference:
      - reference.md
      - reference/classes.md
      - reference/adapters.md
      - reference/commands.md
      - reference/options.md
      - reference/doubts.md
      - limits.md
      - glossary.md
      - The Rust crate: crate.md
  - The project:
      - Benchmarks:
          - About: benchmarks/README.md
          - benchmarks/defaults.md
          - benchmarks/selection.md
          - benchmarks/best-set.md
          - benchmarks/associations.md
          - benchmarks/errors.md
          - benchmarks/batches.md
          - benchmarks/profiling.md
          - benchmarks/graphs.md
          - benchmarks/independence.md
          - benchmarks/estimates.md
          - benchmarks/causal.md
          - benchmarks/search.md
          - benchmarks/wide.md
          - benchmarks/scale.md
          - benchmarks/bounds.md
          - benchmarks/scores.md
          - benchmarks/reading.md
      - stability.md
      - changelog.md
      - architecture.md
      - extending.md
      - development.md
      - Example data: examples/index.md
