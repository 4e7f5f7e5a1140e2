# A front on CMake's default preset. Each target first installs the Debian packages that it lacks.

PREFIX ?= /usr/local
# Folders of .icd files, each a platform for `make bench` to measure against.
PEERS ?= /etc/OpenCL/vendors

product := $(patsubst %/CMakeLists.txt,%/all,$(wildcard src/*/CMakeLists.txt)) packaging/all
sources = $(shell find src tests bench examples -type f \( -name '*.[ch]pp' -o -name '*.[ch]' \))
typed_python = $(shell find tests bench examples -name '*.py' ! -name 'test_*')

.PHONY: all demo test lint bench install uninstall package clean configure test-packages
.NOTPARALLEL:

all: configure
	cmake --build --preset default --target $(product)

# Exit status 66 says that Clarify found the fault.
demo: all
	cmake --build --preset default --target argmin
	cd examples && ../build/bin/clarify ../build/examples/argmin; test $$? -eq 66

test: test-packages configure
	cmake --build --preset default
	ctest --preset default --parallel $$(nproc) --no-tests=error

lint: test-packages all
	clang-format-22 --dry-run --Werror $(sources)
	/usr/bin/python3 -m flake8
	/usr/bin/python3 -m mypy $(typed_python)
	/usr/bin/python3 /usr/bin/run-clang-tidy-22 -quiet -hide-progress -p build '^$(CURDIR)/(src|tests|bench)/.*\.cpp$$'

bench: all
	cmake --build --preset default --target workloads
	bench/measure.py $(PEERS)

install: all
	cmake --install build --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

# Removes what the last `make install` wrote.
uninstall:
	xargs --delimiter='\n' rm --force < build/install_manifest.txt

package: all
	cpack --config build/CPackConfig.cmake

clean:
	rm -rf build

configure:
	@.ci/install-packages .ci/packages.txt
	cmake --preset default --log-level=WARNING

test-packages:
	@.ci/install-packages .ci/test-packages.txt
