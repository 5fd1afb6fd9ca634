"""A scenario in the browser while it runs. Only `page` and `server` need the extra `live`."""
