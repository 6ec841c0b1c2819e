"""The one runtime that every service is built on: log, text store, projector and to-do worker."""
