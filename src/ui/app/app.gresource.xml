<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/perfscope/Perfscope/app">
    <file>app.css</file>
    <file>ps-filter-bar.ui</file>
    <file>ps-preferences.ui</file>
    <file>ps-welcome.ui</file>
    <file>ps-window.ui</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/actions">
    <file alias="ps-branches-symbolic.svg">icons/ps-branches-symbolic.svg</file>
    <file alias="ps-call-graph-symbolic.svg">icons/ps-call-graph-symbolic.svg</file>
    <file alias="ps-compare-symbolic.svg">icons/ps-compare-symbolic.svg</file>
    <file alias="ps-flame-graph-symbolic.svg">icons/ps-flame-graph-symbolic.svg</file>
    <file alias="ps-functions-symbolic.svg">icons/ps-functions-symbolic.svg</file>
    <file alias="ps-overview-symbolic.svg">icons/ps-overview-symbolic.svg</file>
    <file alias="ps-samples-symbolic.svg">icons/ps-samples-symbolic.svg</file>
    <file alias="ps-sidebar-symbolic.svg">icons/ps-sidebar-symbolic.svg</file>
    <file alias="ps-source-symbolic.svg">icons/ps-source-symbolic.svg</file>
    <file alias="ps-view-options-symbolic.svg">icons/ps-view-options-symbolic.svg</file>
  </gresource>
  <gresource prefix="/io/github/perfscope/Perfscope/icons/scalable/apps">
    <file alias="io.github.perfscope.Perfscope.svg">icons/hicolor/scalable/apps/io.github.perfscope.Perfscope.svg</file>
  </gresource>
</gresources>
