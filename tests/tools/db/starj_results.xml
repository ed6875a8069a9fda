<benchmark>
  <sample-space name="whole">
    <metric-space name="whole">
      <metrics>
        <category name="data">
          <metric name="floatDensity">
            <value type="density">2.000</value>
          </metric>
        </category>
        <category name="memory">
          <metric name="averageObjectSize">
            <value type="double">N/A</value>
          </metric>
          <metric name="objectSize">
            <bins>
              <bin key_type="range" low_key="16" high_key="16" type="percent">0.75000</bin>
              <bin key_type="range" low_key="400" high_key="+Inf" type="percent">0.25000</bin>
            </bins>
          </metric>
        </category>
        <category name="size">
          <metric name="hot">
            <percentile threshold="0.900" type="percent">0.12500</percentile>
            <value type="int">40</value>
          </metric>
          <metric name="run">
            <value type="long">5000000000</value>
          </metric>
        </category>
      </metrics>
    </metric-space>
  </sample-space>
  <sample-space name="static application">
    <metric-space name="app">
      <metrics>
        <category name="polymorphism">
          <metric name="receiverArity">
            <bins>
              <bin key_type="int" key="1" type="percent">1.00000</bin>
            </bins>
          </metric>
        </category>
        <category name="size">
          <metric name="run">
            <value type="int">8</value>
          </metric>
        </category>
      </metrics>
    </metric-space>
  </sample-space>
</benchmark>
