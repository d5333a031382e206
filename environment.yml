# For macOS and Windows, or any machine where the first run cannot fetch its own toolchain:
#   conda env create -f environment.yml && conda activate nmareport
name: nmareport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cmdstan=2.39
  - pango
  - pip
  - pip:
      - .
