"""A folder of drives as a whole: their figures, one queue, one table and all their clips."""
