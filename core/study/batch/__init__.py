"""Many recordings at once: finding them, and analysing them on many cores or on a cluster."""
