"""The paths of the nested fields that a VM's code names. They are checked when its declaration loads."""

from stratiform.schema import Attributes

ALL = Attributes()

BOOT_SOURCE = ALL("boot_disk.source")
BOOT_INTERFACE = ALL("boot_disk.interface")
PARAMETERS = ALL("boot_disk.initialize_params")
IMAGE = ALL(f"{PARAMETERS}.image")
