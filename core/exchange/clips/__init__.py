"""Pictures that leave Lidwatch: clips and stills."""
