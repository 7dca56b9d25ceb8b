"""Run background work: the Celery app, its task, and the store copy of a purge."""
