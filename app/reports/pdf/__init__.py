"""Laying a document's blocks out as a PDF."""
