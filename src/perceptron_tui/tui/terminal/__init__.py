"""The driver and slow links: all that touches Textual's private parts."""
