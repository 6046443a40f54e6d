-- OTLP wraps every value in an object that names its type. A macro cannot call itself, so a value
-- is unwrapped as text: cut into scalars, openings and closings, each of which has a plain form.

CREATE MACRO wrapped_pieces(value) AS regexp_extract_all(json_normalize(value), concat_ws('|',
    '\{"(?:string|bytes|int|double|bool)Value":(?:"(?:[^"\\]|\\.)*"|[^"{}\[\]]+)\}',
    '\{"(?:array|kvlist)Value":\{(?:(?:"values":\[\])?\}\}|"values":\[)',
    '\{"key":"(?:[^"\\]|\\.)*"(?:,"value":)?',
    -- A map ends with the brace of its last entry, and a list does not.
    '\{\}', '\}?\]\}\}', '.'
));

CREATE MACRO plain_piece(piece) AS CASE
    WHEN piece = ',' THEN ','
    WHEN piece = '}' THEN ''
    WHEN piece = '}]}}' THEN '}'
    WHEN piece = ']}}' THEN ']'
    WHEN piece = '{}' THEN 'null'
    WHEN starts_with(piece, '{"key":')
        THEN if(ends_with(piece, ':'), piece[8:-10] || ':', piece[8:] || ':null')
    WHEN starts_with(piece, '{"arrayValue"') THEN if(ends_with(piece, '['), '[', '[]')
    WHEN starts_with(piece, '{"kvlistValue"') THEN if(ends_with(piece, '['), '{', '{}')
    WHEN starts_with(piece, '{"intValue"') THEN trim(piece[13:-2], '"')
    WHEN starts_with(piece, '{"') THEN piece[strpos(piece, ':') + 1:-2]
    ELSE '?'
END;

-- The attributes that start with `pulse.`, as the text of an object. It is not valid JSON if a
-- value could not be unwrapped.
CREATE MACRO pulse_fields(attributes) AS '{' || array_to_string(list_transform(
    list_filter(attributes, lambda attribute: starts_with(attribute ->> 'key', 'pulse.')),
    lambda attribute: to_json(substr(attribute ->> 'key', 7)) || ':' || array_to_string(
        list_transform(
            wrapped_pieces(coalesce(json_extract(attribute, 'value'), '{}')),
            lambda piece: plain_piece(piece)
        ),
        ''
    )
), ',') || '}';

-- Most SDKs allow no list of objects in an attribute. So a list may also be JSON in a string, or
-- names with commas between them; and a member may be JSON in a string.
CREATE MACRO unquoted(value, opening) AS CASE
    WHEN starts_with(value, '"' || opening) AND json_valid(value ->> '$') THEN json(value ->> '$')
    ELSE value
END;

CREATE MACRO attribute_list(value) AS CASE
    WHEN starts_with(value, '"[') THEN unquoted(value, '[')
    WHEN starts_with(value, '"{') THEN to_json([unquoted(value, '{')])
    WHEN starts_with(value, '"')
    THEN to_json(regexp_extract_all(value ->> '$', '[^,\s](?:[^,]*[^,\s])?'))
    WHEN starts_with(value, '[')
    THEN to_json(list_transform(from_json(value, '["JSON"]'), lambda member: unquoted(member, '{')))
    ELSE value
END;
