# Header-only utilities that any module may use.
