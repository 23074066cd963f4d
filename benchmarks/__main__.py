"""Print the benchmarks as Markdown: ``python benchmarks [NAME ...]``."""

import importlib
import sys

for name in sys.argv[1:] or ("search", "command_line", "risk_control", "regret", "guarantees"):
    importlib.import_module(name).main()
