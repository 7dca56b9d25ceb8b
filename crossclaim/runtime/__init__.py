"""Settings, downloads and the supervisor of the local processes."""
