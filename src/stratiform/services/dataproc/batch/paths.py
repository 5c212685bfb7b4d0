"""The paths of the fields that a batch's code names. They are checked when its declaration loads."""

from stratiform.schema import Attributes

ALL = Attributes()

EFFECTIVE_PROPERTIES = ALL("runtime_config.effective_properties")
