"""Making, locating and checking citations."""
