"""A local stand-in for the Google APIs that the provider uses. It shares no code with the provider."""
