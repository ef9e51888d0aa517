# Publishes the site to GitHub Pages. In the repository's settings, set Pages > Source to "GitHub Actions" first.
# It takes what it finds in a folder called course: lessons/*.md, plugins/*.py, and one table file in table/.
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: pip install --prefer-binary .
      - name: Build the site
        shell: bash
        run: |
          shopt -s nullglob
          options=()
          for file in course/plugins/*.py; do options+=(--plugin "$file"); done
          for file in course/table/*; do options+=(--table "$file"); done
          if [ -d course/lessons ]; then export MLPVIZ_LESSONS=course/lessons; fi
          mlpviz site build/site "${options[@]}"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
