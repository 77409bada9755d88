# Not yet run: it has only been checked with actionlint.
name: Platforms
on: [push, pull_request, workflow_dispatch]
permissions:
  contents: read

jobs:
  prove:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --constraint requirements.lock --editable ".[dev]"
      - run: python scripts/system_packages.py test
      - name: Prove a browser
        run: screenlore doctor --screen about:blank
      - name: Prove a virtual desktop
        if: runner.os == 'Linux'
        run: xvfb-run -a dbus-run-session -- sh -c 'openbox & screenlore doctor --screen desktop'
      - name: Prove the desktop
        if: runner.os != 'Linux'
        run: screenlore doctor --screen desktop
      - name: Quick tests
        if: ${{ !cancelled() }}
        run: python -m pytest -m "not weights" --numprocesses 2 --dist worksteal
        env:
          SCREENLORE_QUICK_TESTS: "1"
