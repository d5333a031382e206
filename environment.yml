# For those who use conda. It has CmdStan and Pango, so the first run fetches nothing:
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
