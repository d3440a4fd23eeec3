"""Measuring the product on labelled folders."""
