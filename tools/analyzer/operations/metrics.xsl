<?xml version="1.0" encoding="UTF-8"?>
<!-- Turns Startrail's metrics in XML into a page: xsltproc metrics.xsl run.xml > run.html -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" doctype-system="about:legacy-compat"/>

  <xsl:template match="/benchmark">
    <html lang="en">
      <head>
        <title>Metrics of <xsl:value-of select="@name"/></title>
        <style>
          :root { color-scheme: light dark; }
          body { font: 15px/1.4 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; }
          code { overflow-wrap: anywhere; }
          table { border-collapse: collapse; width: 100%; }
          th, td { padding: .2em .8em; text-align: right; font-variant-numeric: tabular-nums; }
          th:first-child { text-align: left; }
          tbody th { font-weight: normal; }
          tbody tr:hover { background: #8882; }
          .category th { font-weight: bold; padding-top: 1em; border-bottom: 1px solid #888; }
          .bin th { padding-left: 2.5em; }
          .warning { border-left: 4px solid #d33; padding-left: 1em; }
        </style>
      </head>
      <body>
        <h1>Dynamic metrics</h1>
        <p><code><xsl:value-of select="@name"/></code></p>
        <xsl:if test="@complete = 'false'">
          <p class="warning">Incomplete: the trace is cut short or damaged.</p>
        </xsl:if>
        <p>A density is a count per 1,000 bytecodes executed.</p>
        <xsl:call-template name="table">
          <xsl:with-param name="spaces" select="sample-space[not(@unit)]/metric-space"/>
        </xsl:call-template>
        <xsl:if test="unavailable">
          <h2>Unavailable</h2>
          <dl>
            <xsl:for-each select="unavailable">
              <dt><xsl:value-of select="@name"/></dt>
              <dd><code><xsl:value-of select="."/></code></dd>
            </xsl:for-each>
          </dl>
        </xsl:if>
        <xsl:for-each select="sample-space[@unit]">
          <h2><xsl:value-of select="concat(@name, ': ', @start, ' to ', @end, ' ', @unit)"/></h2>
          <xsl:call-template name="table">
            <xsl:with-param name="spaces" select="metric-space"/>
          </xsl:call-template>
        </xsl:for-each>
      </body>
    </html>
  </xsl:template>

  <!-- One column for each space. The first space has every metric that the others have. -->
  <xsl:template name="table">
    <xsl:param name="spaces"/>
    <table>
      <thead>
        <tr>
          <th>metric</th>
          <xsl:for-each select="$spaces"><th><xsl:value-of select="@name"/></th></xsl:for-each>
        </tr>
      </thead>
      <xsl:for-each select="$spaces[1]/metrics/category">
        <tbody>
          <tr class="category">
            <th colspan="{count($spaces) + 1}"><xsl:value-of select="@name"/></th>
          </tr>
          <xsl:apply-templates select="metric/*">
            <xsl:with-param name="spaces" select="$spaces"/>
          </xsl:apply-templates>
        </tbody>
      </xsl:for-each>
    </table>
  </xsl:template>

  <xsl:template match="value | percentile">
    <xsl:param name="spaces"/>
    <xsl:variable name="category" select="../../@name"/>
    <xsl:variable name="metric" select="../@name"/>
    <xsl:variable name="kind" select="name()"/>
    <tr>
      <th><xsl:value-of select="concat($category, '.', $metric, '.', $kind)"/></th>
      <xsl:for-each select="$spaces">
        <td>
          <xsl:apply-templates mode="number" select="metrics/category[@name = $category]
              /metric[@name = $metric]/*[name() = $kind]"/>
        </td>
      </xsl:for-each>
    </tr>
  </xsl:template>

  <xsl:template match="bins">
    <xsl:param name="spaces"/>
    <xsl:variable name="category" select="../../@name"/>
    <xsl:variable name="metric" select="../@name"/>
    <tr><th><xsl:value-of select="concat($category, '.', $metric, '.bin')"/></th></tr>
    <xsl:for-each select="bin">
      <xsl:variable name="place" select="position()"/>
      <tr class="bin">
        <th>
          <xsl:choose>
            <xsl:when test="@key"><xsl:value-of select="normalize-space(concat(@key, ' ', @name))"/></xsl:when>
            <xsl:when test="@high_key = '+Inf'"><xsl:value-of select="@low_key"/> or more</xsl:when>
            <xsl:otherwise><xsl:value-of select="concat(@low_key, ' to ', @high_key)"/></xsl:otherwise>
          </xsl:choose>
        </th>
        <xsl:for-each select="$spaces">
          <td>
            <xsl:apply-templates mode="number" select="metrics/category[@name = $category]
                /metric[@name = $metric]/bins/bin[$place]"/>
          </td>
        </xsl:for-each>
      </tr>
    </xsl:for-each>
  </xsl:template>

  <!-- Something that happened must not look as if it never did. -->
  <xsl:template match="*" mode="number">
    <xsl:choose>
      <xsl:when test=". = 'N/A'">N/A</xsl:when>
      <xsl:when test="@type = 'long' or @type = 'int'"><xsl:value-of select="format-number(., '#,##0')"/></xsl:when>
      <xsl:when test="@type = 'percent' and . &gt; 0 and . &lt; 0.0001">&lt; 0.01%</xsl:when>
      <xsl:when test="@type = 'percent'"><xsl:value-of select="format-number(., '0.00%')"/></xsl:when>
      <xsl:when test=". &gt; 0 and . &lt; 0.01">&lt; 0.01</xsl:when>
      <xsl:otherwise><xsl:value-of select="format-number(., '#,##0.00')"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
