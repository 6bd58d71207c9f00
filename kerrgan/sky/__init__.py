"""Images of the sky, and the files that hold them.

Every array is Jy/pixel with row 0 south and column 0 east, so that drawing it with
`origin="lower"` puts north up and east left.
"""
