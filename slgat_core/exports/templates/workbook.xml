{# The files in an Excel workbook (ECMA-376), all but the rows. `titles` are those of its sheets. #}
{% set head = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>' | safe %}
{% set formats = "http://schemas.openxmlformats.org" %}
{% set main = formats ~ "/spreadsheetml/2006/main" %}
{% set relation = formats ~ "/officeDocument/2006/relationships" %}
{% set type = "application/vnd.openxmlformats-officedocument.spreadsheetml" %}

{% macro content_types(titles) %}
{{ head }}
<Types xmlns="{{ formats }}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{{ type }}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{{ type }}.styles+xml"/>
{% for _ in titles %}
<Override PartName="/xl/worksheets/sheet{{ loop.index }}.xml" ContentType="{{ type }}.worksheet+xml"/>
{% endfor %}
</Types>
{% endmacro %}

{% macro start() %}
{{ head }}
<Relationships xmlns="{{ formats }}/package/2006/relationships">
<Relationship Id="rId1" Type="{{ relation }}/officeDocument" Target="xl/workbook.xml"/>
</Relationships>
{% endmacro %}

{% macro workbook(titles) %}
{{ head }}
<workbook xmlns="{{ main }}" xmlns:r="{{ relation }}">
<bookViews><workbookView/></bookViews>
<sheets>
{% for title in titles %}
<sheet name="{{ title }}" sheetId="{{ loop.index }}" r:id="rId{{ loop.index }}"/>
{% endfor %}
</sheets>
</workbook>
{% endmacro %}

{% macro parts(titles) %}
{{ head }}
<Relationships xmlns="{{ formats }}/package/2006/relationships">
{% for _ in titles %}
<Relationship Id="rId{{ loop.index }}" Type="{{ relation }}/worksheet" Target="worksheets/sheet{{ loop.index }}.xml"/>
{% endfor %}
<Relationship Id="rId{{ titles | length + 1 }}" Type="{{ relation }}/styles" Target="styles.xml"/>
</Relationships>
{% endmacro %}

{# A cell's styles are plain, bold, and text that stays text when it is edited. #}
{% macro styles() %}
{{ head }}
<styleSheet xmlns="{{ main }}">
<fonts count="2">
<font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font>
</fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>
{% endmacro %}

{# The header stays in sight. `corner` is the last cell, such as F20. #}
{% macro sheet_start(corner, column_count) %}
{{ head }}
<worksheet xmlns="{{ main }}">
<dimension ref="A1:{{ corner }}"/>
<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>
</sheetView></sheetViews>
<cols><col min="1" max="{{ column_count }}" width="18.7" customWidth="1"/></cols>
<sheetData>
{% endmacro %}
