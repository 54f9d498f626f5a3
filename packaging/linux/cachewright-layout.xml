<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-cachewright+yaml">
    <comment>Cachewright layout</comment>
    <sub-class-of type="text/plain"/>
    <icon name="cachewright"/>
    <glob pattern="*.cachewright.yaml" weight="80"/>
  </mime-type>
</mime-info>
