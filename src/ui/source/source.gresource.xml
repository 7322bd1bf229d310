<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/source">
    <file>source.css</file>
    <file>languages/perfscope-listing.lang</file>
    <file preprocess="xml-stripblanks">ps-code-search.ui</file>
    <file preprocess="xml-stripblanks">ps-code-view.ui</file>
    <file preprocess="xml-stripblanks">ps-source-page.ui</file>
  </gresource>
</gresources>
