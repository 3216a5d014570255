#!/usr/bin/env bash
# Prints every accuracy figure in docs/figures.md. Usage: benchmarks/figures.sh DATA WORK
# DATA holds the unpacked public sets; WORK gets a project for each.
set -euo pipefail
data=$1 work=$2

on() { echo; echo "== $*"; graphfnd --project "$work/$1" "${@:2}"; }
transfer() { echo; echo "== transfer $*"; python "$(dirname "$0")/transfer.py" "$work/$1" "${@:2}"; }

on fakenewsnet ingest fakenewsnet "$data/fakenewsnet"
on 2017 ingest fakenewsnet "$data/fakenewsnet-2017"
on ced ingest weibo "$data/weibo-ced"
on pheme ingest pheme "$data/pheme-veracity" --images "$data/pheme-images"
on weibo21 ingest weibo "$data/weibo21"
on jin ingest weibo "$data/weibo-jin2017" "$data/weibo-mmdfnd-domains"

whole=(--having text --having sharers)
for set in fakenewsnet 2017; do on $set evaluate --protocol random --seeds 3 "${whole[@]}"; done
on ced evaluate --protocol random "${whole[@]}"
on fakenewsnet evaluate --protocol latest --seeds 3 "${whole[@]}"
for set in fakenewsnet ced; do
  on $set evaluate --protocol time "${whole[@]}"
  for minutes in 0 5 60; do on $set evaluate --protocol job --minutes $minutes "${whole[@]}"; done
done

for protocol in random latest; do on fakenewsnet evaluate --protocol $protocol --seeds 3 --domain politifact "${whole[@]}"; done
for domain in buzzfeed politifact; do on 2017 evaluate --protocol random --seeds 3 --domain $domain "${whole[@]}"; done
experts=wording+meaning+picture+nearest+replies+sharers+sources+cascade
for guest in "" +adose; do on 2017 evaluate --protocol random --set experts=$experts$guest "${whole[@]}"; done
transfer 2017 --having text sharers --seeds 10
transfer pheme --having picture --seeds 3
transfer weibo21 --domain 社会生活 文体娱乐 教育考试 医药健康 --seeds 2

on fakenewsnet evaluate --protocol random --model mmht --model mmht:microhd "${whole[@]}"
on 2017 evaluate --protocol random --model mmht --model=mmht:{mmht-sg,mmht-m,microhd,microhd-v,microhd-d} \
  --set members=1 "${whole[@]}"
common_users=(--compare mmht mmht:mmht-sg@alone --set members=1 --labels 24)
transfer 2017 "${common_users[@]}" --having text sharers --seeds 8
transfer pheme "${common_users[@]}" --having picture --seeds 3
transfer pheme --compare mmht:microhd{,@alone} --set members=1 --labels 24 --having picture --seeds 3

weibo21=(--domain={社会生活,文体娱乐,教育考试,医药健康})
on pheme experiment --having picture --strategy entropy --strategy lus-mdc --seeds 10
on pheme experiment --having picture --strategy entropy --model fusion --seeds 10
on pheme experiment --having picture
on pheme experiment --having picture --strategy lus-mdc --variant no-mefn
on pheme experiment --having picture --strategy lus-mdc --preset paper --seeds 1
on weibo21 experiment "${weibo21[@]}" --strategy entropy
on weibo21 experiment "${weibo21[@]}" --strategy entropy --model fusion --seeds 1
on jin experiment --domain={社会,娱乐,教育,健康} --strategy entropy
