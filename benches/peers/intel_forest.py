"""oneDAL's forest, or None off x86-64. Import it before Open3D, whose older TBB it cannot use."""

from importlib import import_module
from importlib.util import find_spec

FOREST = find_spec("sklearnex") and import_module("sklearnex.ensemble").RandomForestClassifier
