"""Starts a Claude Desktop bundle. The arguments are the server's name, then the folders that the user chose."""

import os
import runpy
import sys

# A setting that the user left empty can arrive as its own placeholder.
UNFILLED = "${user_config."

name, *folders = sys.argv[1:]
for variable in [variable for variable, value in os.environ.items() if value.startswith(UNFILLED)]:
    del os.environ[variable]
sys.argv[1:] = [f"--root={folder}" for folder in folders if not folder.startswith(UNFILLED)]
# With no folder chosen, the bundle's own must not become the root.
os.chdir(os.path.abspath(os.sep))
runpy.run_module(f"seqthink_{name}", run_name="__main__")
