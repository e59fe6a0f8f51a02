- id: rsvm-check
  name: check the duals and other claims of a document
  entry: rsvm check
  language: python
  files: \.(tex|md|rst|ipynb)$
  require_serial: true
