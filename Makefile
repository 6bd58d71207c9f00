PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: train test lint zoo

train: $(VENV)/installed
	$(BIN)/python train/cpgan.py --rhigh 5

test: $(VENV)/installed-for-tests
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: $(VENV)/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

zoo: $(VENV)/installed
	$(BIN)/python models/build.py

$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e '.[inception]'
	touch $@

# tensorflow-gan is only an oracle for the tests, and its own requirements no longer install.
$(VENV)/installed-for-tests: $(VENV)/installed
	$(BIN)/pip install --quiet -c constraints.txt -e '.[test]'
	$(BIN)/pip install --quiet -c constraints.txt --no-deps tensorflow-gan
	touch $@
