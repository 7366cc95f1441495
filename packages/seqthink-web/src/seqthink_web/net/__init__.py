"""The one HTTP layer under all three tools."""
