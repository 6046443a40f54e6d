-- Each of these takes JSON text, and gives NULL if that is not of the right kind.

-- Text, or a whole number as it was written. The parser does not keep the digits of any other.
CREATE MACRO as_text(value) AS CASE
    WHEN starts_with(value, '"') THEN value ->> '$'
    WHEN regexp_full_match(value, '-?[0-9]+') THEN value::VARCHAR
END;

-- Whether a field that was read as this text was something else than `as_text` takes.
CREATE MACRO is_not_an_id(text, field, object) AS CASE
    WHEN text IS NULL OR NOT json_valid(text) THEN false
    ELSE NOT regexp_full_match(text, '-?[0-9]+') AND json_type(object, field) != 'VARCHAR'
END;

CREATE MACRO is_not_a_list(list, field, keys, object) AS CASE
    WHEN list IS NULL AND list_contains(keys, field) THEN json_type(object, field) != 'NULL'
END;

CREATE MACRO as_whole_number(value) AS CASE
    WHEN NOT contains(value, '.') AND NOT contains(value, 'e') OR ends_with(value, '.0')
    THEN TRY_CAST(value::VARCHAR AS BIGINT)
END;

-- A count of seconds, milliseconds, microseconds or nanoseconds, told apart by its size.
CREATE MACRO epoch_as_ns(number) AS CASE
    WHEN number < 1e11 THEN TRY_CAST(number * 1000000000 AS BIGINT)
    WHEN number < 1e14 THEN TRY_CAST(number * 1000000 AS BIGINT)
    WHEN number < 1e17 THEN TRY_CAST(number * 1000 AS BIGINT)
    ELSE TRY_CAST(number AS BIGINT)
END;

-- DuckDB's own cast takes more than RFC 3339, but neither its small letters nor its leap second.
CREATE MACRO as_time(text, is_number) AS coalesce(
    CASE WHEN text LIKE '____-__-__T__:__:__%Z' THEN epoch_ns(TRY_CAST(text AS TIMESTAMPTZ_NS)) END,
    CASE
        WHEN text IS NULL THEN NULL
        WHEN NOT contains(text, ':') THEN CASE
            WHEN starts_with(text, '-') OR NOT is_number THEN NULL
            WHEN NOT contains(text, '.') THEN epoch_as_ns(TRY_CAST(text AS BIGINT)::HUGEINT)
            ELSE epoch_as_ns(TRY_CAST(text AS DECIMAL(28, 9))::DECIMAL(38, 9))
        END
        WHEN NOT regexp_full_match(
            text, '\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)'
        ) THEN NULL
        ELSE coalesce(
            epoch_ns(TRY_CAST(text AS TIMESTAMPTZ_NS)),
            epoch_ns(TRY_CAST(replace(upper(text), ':59:60', ':59:59') AS TIMESTAMPTZ_NS))
                + (text[18:19] = '60')::BIGINT * 1000000000
        )
    END
);

-- A time whose unit is known, written so that its size need not tell.
CREATE MACRO ns_as_json(ns) AS
    to_json(try(strftime(make_timestamp_ns(ns::BIGINT), '%Y-%m-%dT%H:%M:%S.%nZ')));

CREATE MACRO delivered_at_ns(signal) AS
    TRY_CAST(as_whole_number(json_extract(signal, 'delivered_at'))::HUGEINT * 1000000000 AS BIGINT);

CREATE MACRO brackets_of(text) AS regexp_replace(text, '"(?:[^"\\]|\\.)*"|[^"\[\]{}]+', '', 'g');

-- To parse millions of levels takes a gigabyte, so a long line is looked at first.
CREATE MACRO is_far_too_deep(text) AS CASE
    WHEN strlen(text) > 1000000 THEN regexp_matches(brackets_of(text), '[\[{]{65}')
END;

-- Deeper than 64 levels. Only a text that has so many brackets is matched against the pattern.
CREATE MACRO is_too_deep(text) AS CASE
    WHEN strlen(text) - strlen(replace(replace(text, '[', ''), '{', '')) <= 64 THEN false
    ELSE NOT regexp_full_match(brackets_of(text), repeat('(?:[\[{]', 64) || repeat('[\]}])*', 64))
END;

-- The token that a CloudEvent's type stands for, or NULL for a foreign type. `order.created.v1`
-- looks like os-pulse's spelling of a vendor token, so an unknown one needs a PULSE source.
CREATE MACRO camel_case(name) AS array_to_string(
    list_transform(string_split(name, '_'), lambda word: upper(word[:1]) || word[2:]), ''
);

CREATE MACRO spelt_token(stem) AS CASE
    WHEN regexp_full_match(stem, '[a-z0-9_]+\.v[0-9]+\.[A-Z][A-Za-z0-9]*') THEN stem
    WHEN regexp_full_match(stem, '[a-z0-9_]+\.[a-z0-9_]+\.v[0-9]+')
    THEN concat_ws(
        '.', split_part(stem, '.', 1), split_part(stem, '.', 3),
        camel_case(split_part(stem, '.', 2))
    )
    WHEN regexp_full_match(stem, '\w+(\.v[0-9]+)?') THEN camel_case(split_part(stem, '.', 1))
END;

CREATE MACRO token_of_type(type, source) AS list_transform(
    [spelt_token(regexp_replace(type, '^org\.(opensentience\.)?pulse\.', ''))],
    lambda name: coalesce(
        getvariable('token_names')[list_position(getvariable('token_keys'), lower(name))],
        CASE WHEN regexp_matches(type, '^org\.(opensentience\.)?pulse\.')
            OR contains(name, '.') AND regexp_matches(source, '^(pulse://|loop:)')
        THEN name END
    )
)[1];

-- A CloudEvent's payload, which is NULL too if `data_base64` does not hold JSON.
CREATE MACRO payload_of(data, data_base64) AS coalesce(
    data, try(decode(from_base64(data_base64 ->> '$'))::JSON)
);

CREATE MACRO trace_of_subject(subject) AS CASE
    WHEN starts_with(subject, '"trace_id:') THEN to_json(substr(subject ->> '$', 10))
END;

-- The loop and the phase of `pulse://loops/ID`, `loop:ID/phase:ID`, `ID/PHASE` or `ID`.
CREATE MACRO source_part(source, part) AS regexp_extract(
    source, '^(?:pulse://loops/|loop:)?([^/:]+)(?:/(?:phases?[:/])?([^/:]+))?/?$', part
);
