<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/overview">
    <file>overview.css</file>
    <file preprocess="xml-stripblanks">ps-finding-card.ui</file>
    <file preprocess="xml-stripblanks">ps-health-card.ui</file>
    <file preprocess="xml-stripblanks">ps-health-view.ui</file>
    <file preprocess="xml-stripblanks">ps-overview-page.ui</file>
    <file preprocess="xml-stripblanks">ps-stat-card.ui</file>
    <file preprocess="xml-stripblanks">ps-top-row.ui</file>
  </gresource>
</gresources>
