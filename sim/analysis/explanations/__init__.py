"""Why a campaign went as it did: its turning points, and its course over time."""
