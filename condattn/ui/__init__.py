"""The parts that the pages are made of. The only package that imports Streamlit.

Start with a page in `pages/`, which lays out the package of the same name here. `frame` surrounds every page, and the
other modules at this level are shared by several.
"""
