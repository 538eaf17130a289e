"""Everything but the window: from a recording to events, sleepiness and exports."""
