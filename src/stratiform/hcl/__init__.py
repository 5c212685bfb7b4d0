"""Reading and editing Terraform's files, in native or JSON syntax. Nothing is evaluated.

It imports no other package of ours, so the sandbox may use it too.
"""

from stratiform.hcl.files import SUFFIXES, is_override, module_paths, parse, references
from stratiform.hcl.native import names_in
from stratiform.hcl.nodes import File, Node, Span

__all__ = ["SUFFIXES", "File", "Node", "Span", "is_override", "module_paths", "names_in", "parse", "references"]
