# A name that ends in one of these is a link even with no scheme, `www.` or path, because mail and
# chat programs make it one. Endings that are more often a file's (md, py, rs, sh, zip) are left out.
endings: >-
  com net org edu gov mil int info biz io co ai app dev me tv xyz top site online club shop store
  tech cloud link click live news blog page website space fun icu vip work world example test
  us uk de fr ch at nl be es it pt se no dk fi ie cz hu ro gr tr ru ua cn jp kr hk tw sg in au nz ca
  mx br ar za eu tk ga cf gq ly gg to ws su pw ae il sa ng ke my ph th vn pk ir lu li ee
  lt lv sk si bg by kz cl pe ve fm im mobi asia pro life support bank money
  finance network digital agency services solutions win bid loan buzz cfd
  sbs cyou rest lol onion
