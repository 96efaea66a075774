<?xml version="1.0" encoding="utf-8"?>
<lint>
  <!-- This is in Bouncy Castle's client for EST, which PRISEC does not use and R8 removes. -->
  <issue id="TrustAllX509TrustManager">
    <ignore regexp="bcpkix" />
  </issue>
</lint>
