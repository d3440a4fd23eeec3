"""Files that hold several pictures: archives, documents, mail, pages, frames and streams."""
