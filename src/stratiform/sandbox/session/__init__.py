"""Running commands against a sandbox, away from the real cloud and from real state."""
