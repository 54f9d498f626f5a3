"""What surrounds the pages: header, notices, files, recovery and the command palette."""
