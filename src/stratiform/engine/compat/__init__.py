"""The classes that version 0.1 exported, as adapters for programs that still use them. The provider itself does not."""
