"""Questions put to the user. No edit ever opens one."""
