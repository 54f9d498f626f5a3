name: Desktop builds

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, app: Cachewright.app, program: Cachewright.app/Contents/MacOS/cachewright }
          - { os: windows-latest, app: cachewright, program: cachewright/cachewright.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python packaging/build.py
      - name: Start the app
        run: dist/${{ matrix.program }} example:support-bot --screenshot started.png
      - name: Pack it, keeping links and permissions
        run: tar -czf cachewright.tar.gz -C dist ${{ matrix.app }}
      - uses: actions/upload-artifact@v5
        with:
          name: cachewright-${{ runner.os }}
          path: |
            cachewright.tar.gz
            started.png
