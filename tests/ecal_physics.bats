#!/usr/bin/env bats
# The ECAL against CMSSW's results, a plain reference, and the truth of simulate.
# shellcheck disable=SC2016 # awk programs

load common
load ecal

setup_file() {
    make_ecal_sample
}

# against_cmssw SET CONDITION...
against_cmssw() {
    local folder=$SHARED/cms-ecal/$1
    [[ -d $folder ]] || skip "no reference samples in $SHARED"
    ECAL_CONDITIONS=$folder/conditions agreed_ecal_chain "$folder/events.raw"
    helper ecal_cmssw "$folder" out.arrows | helper require 'digis_equal == true' 'flags == 1' \
        'large_jitters >= 0.999' 'out_of_time >= 0.998' 'chi2 >= 0.999' 'unsettled == 0' "${@:2}"
}

@test "the simulated ECAL reference sample gives CMSSW's results" {
    against_cmssw simulated 'digis == 20000' 'amplitudes >= 0.9999' 'saturated == 26' \
        'saturated_amplitudes == 1'
}

@test "the recorded ECAL event gives CMSSW's results, its faults, and no hit in stuck crystals" {
    against_cmssw recorded 'digis == 3140' 'amplitudes >= 0.999'
    [[ $(inspect --table errors out.arrows | tail -n +2 | cut -d, -f5,7 | uniq -c | xargs) == \
        '5 601,98 1 611,96 1 612,96 2 615,96 1 618,94' ]]
    [[ $(hit_columns out.arrows detid,energy,flags | grep -E '^(838880592|838960274) ' | xargs) == \
        '838880592 0 1024 838960274 0 1024' ]]
    inspect out.arrows | grep 'not_applied: .*laser correction'
    inspect out.arrows | grep 'not_applied: .*dead tower recovery'
}

@test "simulated ECAL digis come back from the raw data" {
    inspect --table ecal_digis "$ECAL/all.arrows" | tail -n +2 | cut -d, -f1,5- | tr ' ' , |
        cmp - <(tail -n +2 "$ECAL/digis.csv")
    [[ $(inspect --table errors "$ECAL/all.arrows" | wc -l) == 1 ]]
}

@test "ECAL energies, times, spikes and dead towers match the truth" {
    helper ecal_truth "$ECAL" "$ECAL/all.arrows" | helper require \
        'large >= 1000' 'energy_bias <= 0.01' 'energy_spread <= 0.02' 'time_error_ns <= 0.2' \
        'pile_up_leak <= 0.03' 'saturated >= 1' \
        'spikes >= 100' 'spikes_flagged >= 0.98' 'spikes_out_of_time >= 0.98' 'di_weird >= 20' \
        'showers >= 1000' 'showers_flagged == 0' \
        'barrel_towers_struck >= 20' 'barrel_towers_within_step == 1' \
        'endcap_towers_struck >= 10' 'endcap_towers_within_step == 1' \
        'shared_towers_struck >= 20' 'shared_towers_within_step >= 0.9' \
        'estimated >= 100' 'estimate_error <= 0.4'
}

@test "without their conditions, the laser drift and the dead towers stay, and the stream says so" {
    copy_ecal_conditions
    rm conditions/ecal_laser.csv conditions/ecal_trigger.csv
    unpack -c conditions "$ECAL/events.raw" | multifit >out.arrows
    helper ecal_truth "$ECAL" out.arrows |
        helper require 'energy_bias >= 0.1' 'from_towers == 0' 'estimated == 0' 'dead >= 10000'
    inspect out.arrows | grep 'not_applied: .*laser correction'
    inspect out.arrows | grep 'not_applied: .*dead tower recovery'
    [[ $(inspect "$ECAL/all.arrows" | grep not_applied) == 'not_applied: ["time bias correction"]' ]]
}

@test "crystals' own templates and covariances, and fewer crossings, fit as in double precision" {
    simulate --detector cms-ecal --events 1 --seed 5 --showers 200 --spikes 50 --crystal-shapes -o .
    use_ecal_conditions conditions
    awk -F, '{
        if (NR > 1 && NR % 40) next
        printf "%s", $1
        for (i = 0; i < 12; i++) for (j = i; j < 12; j++)
            printf ",%s", NR == 1 ? "cov_" i "_" j : (1 + NR % 7) * 2e-4 * 0.5 ^ (j - i) / (i + 1) / (j + 1)
        print ""
    }' conditions/ecal_channels.csv >conditions/ecal_covariances.csv
    agreed_ecal_chain events.raw
    helper ecal_reference conditions out.arrows |
        helper require 'checked >= 300' 'amplitudes == 1' 'spike_flags == 1'
    add_to_pulse_file '"active_bx": [-4, -2, 0, 2, 4]'
    ecal_chain events.raw >out.arrows
    helper ecal_reference conditions out.arrows | helper require 'amplitudes == 1'
}

@test "the laser's reference and linear response follow CMS's formula; missing points are flagged" {
    copy_ecal_conditions
    rm conditions/ecal_laser.csv
    ecal_chain "$ECAL/events.raw" >plain.arrows
    # A response of 1/4 and a linear one of 1/2, to the power 2: a factor 8. The endcaps get nothing.
    awk -F, 'NR == 1 { print "detid,alpha,reference,time_1,time_2,time_3,response_1,response_2," \
                             "response_3,linear_1,linear_2,linear_3" }
        NR > 1 && $1 < 872415232 { print $1 ",2,4,0,10,20,1,1,1,2,2,2" }' \
        conditions/ecal_channels.csv >conditions/ecal_laser.csv
    ecal_chain "$ECAL/events.raw" >out.arrows
    paste <(hit_columns plain.arrows energy) <(hit_columns out.arrows detid,energy,flags) | awk '
        $1 > 0 && int($4 / 256) % 8 == 0 {
            checked++
            wrong += ($3 / $1 - ($2 < 872415232 ? 8 : 1)) ^ 2 > 1e-8 || int($4 / 32) % 2 == 0
        }
        END { exit wrong || checked < 10000 }'
}

@test "a time offset and a bias table move the times" {
    copy_ecal_conditions
    add_to_pulse_file '"time_offset_eb": 1.5, "time_bias_eb": [[100, 2], [300, 0], [400, -1]]'
    ecal_chain "$ECAL/events.raw" >out.arrows
    paste <(hit_columns "$ECAL/all.arrows" time) <(hit_columns out.arrows detid,time,amplitude) | awk '
        $1 != 0 {
            bias = $4 < 100 ? 2 : $4 > 400 ? -1 : 3 - $4 / 100
            checked++
            wrong += ($3 - $1 - ($2 < 872415232 ? 1.5 + bias : 0)) ^ 2 > 1e-6
        }
        END { exit wrong || checked < 10000 }'
}

@test "a masked sample does not enter the time" {
    copy_ecal_conditions
    add_to_pulse_file '"time_masked_samples_eb": [3, 4, 5, 6, 7, 8, 9]'
    ecal_chain "$ECAL/events.raw" >out.arrows
    hit_columns out.arrows detid,amplitude,time | awk '
        $2 > 500 && $2 < 3000 { timed[$1 < 872415232] += $3 ^ 2 < 1; all[$1 < 872415232]++ }
        END { exit !(timed[0] > 0.9 * all[0] && all[1] > 100) }'
    hit_columns out.arrows detid,amplitude,jitter_error | awk '
        $1 < 872415232 && $2 > 500 { all++; precise += $3 < 0.05 }
        END { exit precise > 0.01 * all }'
}

@test "multifit --no-time changes nothing but the times" {
    unpack -c "$ECAL_CONDITIONS" "$ECAL/events.raw" | multifit --no-time --estimate-dead >out.arrows
    cmp <(hit_columns out.arrows detid,energy) <(hit_columns "$ECAL/all.arrows" detid,energy)
    [[ $(hit_columns out.arrows time | sort -u) == 0 ]]
    inspect out.arrows | grep 'not_applied: .*"time"'
    [[ $(inspect out.arrows) != *ecal_d* ]]
}
