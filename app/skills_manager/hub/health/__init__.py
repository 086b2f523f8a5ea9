"""The health reports. The command line and the app find them all in `reports`."""
