"""Classification of the relations between passages of two documents."""
