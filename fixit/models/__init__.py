"""Model APIs, through their official SDKs."""
