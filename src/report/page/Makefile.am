# Included by the top-level Makefile.am. Joins the page's files into one C string.

PAGE = $(srcdir)/src/report/page
PAGE_CODE = $(PAGE)/elements.js $(PAGE)/chart.js $(PAGE)/histograms.js $(PAGE)/report.js
PAGE_FILES = $(PAGE)/page.html $(PAGE)/style.css $(PAGE_CODE)
# Through a variable, so that Automake keeps its own rule for the object.
PAGE_OBJECT = src/report/page.$(OBJEXT)

$(PAGE_OBJECT): src/report/page.inc
src/report/page.inc: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) src/report && cat $(PAGE_CODE) | \
		sed -e '/^@STYLE@$$/r $(PAGE)/style.css' -e '/^@SCRIPT@$$/r /dev/stdin' \
			-e '/^@[A-Z]*@$$/d' $(PAGE)/page.html | \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' >$@.new && mv $@.new $@

EXTRA_DIST += $(PAGE_FILES)
CLEANFILES += src/report/page.inc
