"""The command: read the flags, call one library function, print."""
